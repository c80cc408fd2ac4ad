id: figures-cell-balance
description: A balance of one day, beside a later one.
query: How much cash did we have at the end of September 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv, books/pellam/balance-sheet.csv]
expected_figure: "$1,191,630"
