// What an empty conversation shows.
import { offer } from "../query/workbench.ts";
import { may } from "../session/session.ts";
import { examples, suggestions } from "../teach/knowledge.ts";
import { Icon } from "../ui/Icon.tsx";
import { ask } from "./ask.ts";

function ModelCard() {
  return (
    <section class="card model-card">
      <h3>Connect a model to ask in plain words</h3>
      <p>Set one of these in the environment, then start db-mcp again.</p>
      <dl>
        <dt>Anthropic</dt>
        <dd>ANTHROPIC_API_KEY=…</dd>
        <dt>OpenAI</dt>
        <dd>OPENAI_API_KEY=…</dd>
        <dt>Ollama, vLLM</dt>
        <dd>OPENAI_BASE_URL=…</dd>
        <dt>This machine</dt>
        <dd>MCP_MODEL=local</dd>
      </dl>
    </section>
  );
}

export function Examples() {
  return (
    <ul class="starters">
      {examples.value.map(({ question, sql, database }) => (
        <li key={`${database} ${question}`}>
          <button type="button" title={sql} onClick={() => offer({ text: sql.trim(), database }, question)}>
            <Icon name="play" />
            <span>{question}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

export function Welcome() {
  const suggested = may("ask") ? suggestions.value.slice(0, 4) : [];
  return (
    <div class="welcome">
      <h2>{may("ask") ? "What would you like to know?" : "Explore your data"}</h2>
      <p class="muted">
        {may("ask")
          ? "Ask in your own words. Each answer comes with its query and its rows, so that you can check it."
          : "Run an example, preview a table, or write a query of your own."}
      </p>
      {!may("ask") && <ModelCard />}
      {suggested.length > 0 && (
        <ul class="starters suggested" aria-label="Suggested questions">
          {suggested.map((question) => (
            <li key={question}>
              <button type="button" onClick={() => ask(question)}>
                {question}
              </button>
            </li>
          ))}
        </ul>
      )}
      {examples.value.length > 0 && (
        <details open={!may("ask")}>
          <summary>Examples that run at a click</summary>
          <Examples />
        </details>
      )}
    </div>
  );
}
