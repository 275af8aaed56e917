import { render } from "preact";
import "../styles/base.css";

render(<h1>db-mcp</h1>, document.body);
