id: figures-ratio-growth
description: 112,380 over 104,660.
query: By what percentage did subscriptions grow from September to October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "7.38%"
