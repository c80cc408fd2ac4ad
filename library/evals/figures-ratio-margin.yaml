id: figures-ratio-margin
description: Gross Profit over Total Income.
query: What was our gross margin in October 2026, as a percentage?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "82.04%"
