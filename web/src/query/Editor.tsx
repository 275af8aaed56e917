// CodeMirror, in a shadow root: there it adopts its styles, and needs no style element for the policy to allow.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeCompletion,
  insertBracket,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Source } from "../api/types.ts";
import { sqlLanguage } from "./completion.ts";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.null, tags.bool, tags.typeName], color: "var(--keyword)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: tags.special(tags.string), color: "inherit" },
  { tag: tags.number, color: "var(--number)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

const look = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6", scrollbarWidth: "thin" },
  "&.cm-editor .cm-content": { padding: "8px 4px", caretColor: "var(--text)" },
  ".cm-placeholder": { color: "var(--muted)" },
  "&.cm-editor .cm-tooltip": {
    background: "var(--raised)",
    border: "1px solid var(--line-strong)",
    borderRadius: "6px",
    boxShadow: "var(--shadow)",
  },
  "&.cm-editor .cm-tooltip-autocomplete > ul > li": { fontFamily: "var(--mono)", padding: "3px 8px" },
  "&.cm-editor .cm-tooltip-autocomplete ul li[aria-selected]": {
    background: "var(--accent-wash)",
    color: "var(--text)",
  },
  ".cm-completionMatchedText": { textDecoration: "none", fontWeight: "700" },
  ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal", marginLeft: "1.5em" },
});

/** Left to type over a selection, Chromium carries its colour over in a style attribute, which the policy reports. */
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || !data || state.selection.main.empty) return false;
    view.dispatch(
      insertBracket(state, data) ?? state.update(state.replaceSelection(data), { userEvent: "input.type" }),
    );
    return true;
  },
});

const language = new Compartment();

interface Props {
  text: string;
  /** Those whose names are completed. */
  sources: Source[];
  onChange: (text: string) => void;
  onRun: () => void;
}

/** `onChange` and `onRun` are taken once. */
export function Editor({ text, sources, onChange, onRun }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);

  useLayoutEffect(() => {
    const runKey = (editor: EditorView) => {
      closeCompletion(editor);
      onRun();
      return true;
    };
    view.current = new EditorView({
      parent: host.current?.attachShadow({ mode: "open" }),
      doc: text,
      extensions: [
        keymap.of([
          { key: "Mod-Enter", run: runKey },
          { key: "Tab", run: acceptCompletion },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        language.of([]),
        history(),
        closeBrackets(),
        bracketMatching(),
        autocompletion({ icons: false, filterStrict: true }),
        tooltips({ position: "fixed" }),
        syntaxHighlighting(colours),
        look,
        typingOver,
        placeholder("SELECT …"),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Query", tabindex: "0" }),
        EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
      ],
    });
    return () => view.current?.destroy();
  }, []);

  useEffect(() => view.current?.dispatch({ effects: language.reconfigure(sqlLanguage(sources)) }), [sources]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === text) return;
    // A step of its own, so that undo brings back what was typed before.
    const changes = { from: 0, to: editor.state.doc.length, insert: text };
    editor.dispatch({ changes, annotations: isolateHistory.of("full") });
  }, [text]);

  return <div ref={host} class="editor" />;
}
