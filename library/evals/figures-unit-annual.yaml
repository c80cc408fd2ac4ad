id: figures-unit-annual
description: 112,380 a month, times twelve.
query: What is the annual run rate of our October 2026 subscriptions?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$1,348,560"
