id: figures-ratio-runway
description: Cash on 31 October over the mean loss of three months.
query: How many months of runway did we have at the end of October 2026, at the average net loss of August to October?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv, books/pellam/balance-sheet.csv]
expected_figure: "11.99"
