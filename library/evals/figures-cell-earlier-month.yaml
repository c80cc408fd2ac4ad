id: figures-cell-earlier-month
description: The month is not the latest.
query: What did we spend on legal fees in August 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$12,640"
