import { useState } from "preact/hooks";
import type { Correction } from "../api/types.ts";
import type { Evidence } from "../chat/turn.ts";
import { tablesNamed } from "../query/query.ts";
import { sources } from "../schema/sources.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Form } from "../ui/Form.tsx";
import { Select } from "../ui/Select.tsx";
import { toast } from "../ui/Toast.tsx";
import { teach } from "./knowledge.ts";

interface Props {
  /** The query that prompted a new one. */
  about?: Evidence;
  editing?: Correction;
  onClose: () => void;
}

const scopes = { tables: "Tables", columns: "Columns", keywords: "Words in a question" } as const;

function tablesOf({ query, source }: Evidence): string[] {
  const read = (sources.value ?? []).filter(({ name }) => source.split(", ").includes(name));
  return read.flatMap((own) => tablesNamed(query.text, own)).map(({ name }) => name);
}

export function CorrectionDialog({ about, editing, onClose }: Props) {
  const names = (sources.value ?? []).map(({ name }) => name);
  const [database, setDatabase] = useState(names.find((name) => name === about?.source) ?? "");
  const start = editing ?? {
    correction: "",
    tables: about ? tablesOf(about) : [],
    columns: [],
    keywords: [],
  };

  async function save(field: (name: string) => string) {
    const list = (name: string) =>
      field(name)
        .split(",")
        .flatMap((item) => item.trim() || []);
    const body = {
      correction: field("correction"),
      tables: list("tables"),
      columns: list("columns"),
      keywords: list("keywords"),
    };
    const saved = await (editing
      ? teach<Correction>("PATCH", `corrections/${encodeURIComponent(editing.id)}`, body)
      : teach<Correction>("POST", "corrections", { ...body, database: database || undefined }));
    const reach = saved.pending ? "Others get it once it is approved." : "";
    toast(["Correction saved.", reach, ...(saved.notes ?? [])].join(" "));
    onClose();
  }

  return (
    <Dialog title={editing ? "Edit the correction" : "Add a correction"} onClose={onClose}>
      <Form action="Save" onSubmit={save}>
        <label>
          What should the model know?
          <textarea
            name="correction"
            required
            rows={3}
            placeholder="Amounts are in cents, and cancelled orders do not count."
            defaultValue={start.correction}
          />
        </label>
        <small class="muted">
          It applies wherever one of these comes up. Give at least one, with commas between.
        </small>
        {(Object.keys(scopes) as (keyof typeof scopes)[]).map((name) => (
          <label key={name}>
            {scopes[name]}
            <input name={name} defaultValue={start[name].join(", ")} />
          </label>
        ))}
        {!editing && names.length > 1 && (
          <Select
            label="Source"
            options={["", ...names].map((name) => [name, name || "Any source"])}
            value={database}
            onChange={setDatabase}
          />
        )}
      </Form>
    </Dialog>
  );
}
