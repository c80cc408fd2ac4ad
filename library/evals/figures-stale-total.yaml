id: figures-stale-total
description: A late invoice changed the total in the second version.
query: What were our operating expenses in October 2026, in all?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv, books/pellam/restated/profit-and-loss.csv]
expected_figure: "$197,740"
