id: figures-sum-two-rows
description: 136,250 and 15,450.
query: What did salaries and contractors cost together in October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$151,700"
