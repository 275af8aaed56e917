// The signed-in page: three panes on a wide screen, two on a tablet, one on a phone.
import { signal } from "@preact/signals";
import { Chat } from "../chat/Chat.tsx";
import { Workbench } from "../query/Workbench.tsx";
import { DropZone } from "../schema/Upload.tsx";
import { Review } from "../teach/Review.tsx";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { Split } from "../ui/Split.tsx";
import { Brand } from "./Brand.tsx";
import { drawerOpen, go, screen } from "./navigation.ts";
import { Sidebar } from "./Sidebar.tsx";
import "./shell.css";

// The same width as in shell.css.
const narrow = matchMedia("(width < 1040px)");
const isNarrow = signal(narrow.matches);
narrow.addEventListener("change", () => {
  isNarrow.value = narrow.matches;
});

function TopBar() {
  const setOpen = (open: boolean) => () => {
    drawerOpen.value = open;
  };
  return (
    <header class="top-bar">
      <Button icon="menu" label="Data and history" onClick={setOpen(true)} />
      <h1>
        <Brand />
      </h1>
      <Segmented<string>
        label="Pane"
        options={{ chat: "Chat", query: "Query" }}
        value={screen.value}
        onChange={(pane) => go(pane === "chat" ? "chat" : "query")}
      />
      {drawerOpen.value && (
        <Dialog title="Data and history" onClose={setOpen(false)}>
          <Sidebar />
        </Dialog>
      )}
    </header>
  );
}

export function Workspace() {
  const main = (
    <main data-screen={screen.value}>
      <Split pane="chat" first={<Chat />} second={<Workbench />} />
      {screen.value === "corrections" && <Review />}
    </main>
  );
  return (
    <>
      {isNarrow.value && <TopBar />}
      <Split pane="sidebar" first={!isNarrow.value && <Sidebar />} second={main} />
      <DropZone />
    </>
  );
}
