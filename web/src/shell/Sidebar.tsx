import { useState } from "preact/hooks";
import { hasToken } from "../api/client.ts";
import { PaletteSelect } from "../chart/PaletteSelect.tsx";
import { History } from "../chat/History.tsx";
import { prefer, preferences, themes } from "../preferences.ts";
import { Schema } from "../schema/Schema.tsx";
import { UploadButton } from "../schema/Upload.tsx";
import { SignOut } from "../session/SignOut.tsx";
import { may, me } from "../session/session.ts";
import { corrections } from "../teach/knowledge.ts";
import { Button } from "../ui/Button.tsx";
import { Popover } from "../ui/Popover.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { optionsOf, Select } from "../ui/Select.tsx";
import { Brand } from "./Brand.tsx";
import { go, screen } from "./navigation.ts";

const lists = { data: "Data", history: "History" };

export function Sidebar() {
  const [list, setList] = useState<keyof typeof lists>("data");
  const waiting = corrections.value.filter(({ pending }) => pending).length;
  const isReviewing = screen.value === "corrections";
  return (
    <nav class="sidebar" aria-label="Data and history">
      <h1 class="toolbar">
        <Brand />
      </h1>
      <Segmented label="List" options={lists} value={list} onChange={setList} />
      {list === "data" ? <Schema /> : <History />}
      <div class="sidebar-foot">
        {may("upload") && <UploadButton />}
        <Button
          quiet
          icon="book"
          aria-current={isReviewing}
          onClick={() => go(isReviewing ? "chat" : "corrections")}
        >
          Corrections
          {waiting > 0 && <span class="badge warning">{waiting} waiting</span>}
        </Button>
        <Popover icon="theme" name="Appearance">
          <Select
            label="Theme"
            options={optionsOf(themes)}
            value={preferences.value.theme}
            onChange={(theme) => prefer({ theme })}
          />
          <PaletteSelect />
          <small class="muted">db-mcp {me.value?.version}</small>
        </Popover>
        {hasToken() && <SignOut />}
      </div>
    </nav>
  );
}
