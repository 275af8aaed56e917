"""Draws db-mcp's times as shares of the best peer's, with an engine in each row."""

from html import escape

Leads = dict[str, dict[str, float]]
"""By engine, then by scenario."""

MARGIN, LABELS, PANEL, BAR, ROW, HEAD = 16, 96, 176, 116, 26, 64


def text(x: float, y: float, words: str, weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-weight="{weight}">{escape(words)}</text>'


def bar(x: float, y: float, share: float, colour: str) -> str:
    return (
        f'<rect x="{x:.0f}" y="{y - 13:.0f}" width="{max(BAR * share, 1):.1f}" height="16" fill="{colour}"/>'
    )


def svg(leads: Leads, scenarios: list[str]) -> str:
    width, height = 2 * MARGIN + LABELS + PANEL * len(scenarios), HEAD + ROW * len(leads) + MARGIN
    parts = [
        text(
            MARGIN, 24, "db-mcp's time (blue) within the best peer's (grey), and its lead. Shorter is better."
        )
    ]
    for row, engine in enumerate(leads, 1):
        parts.append(text(MARGIN, HEAD + ROW * row - 6, engine, "bold"))
    for column, scenario in enumerate(scenarios):
        x = MARGIN + LABELS + PANEL * column
        parts.append(text(x, HEAD - 8, scenario, "bold"))
        for row, by_scenario in enumerate(leads.values(), 1):
            if lead := by_scenario.get(scenario):
                y = HEAD + ROW * row - 6
                parts += [bar(x, y, min(lead, 1), "#d0d7de"), bar(x, y, min(1 / lead, 1), "#0969da")]
                parts.append(text(x + BAR + 6, y, f"{lead:.1f}x"))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
            ' font-family="sans-serif" font-size="13" fill="#1f2328">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )
