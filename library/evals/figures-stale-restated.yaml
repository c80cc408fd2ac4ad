id: figures-stale-restated
description: The first version of the file said 104,660.
query: What were subscriptions in September 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv, books/pellam/restated/profit-and-loss.csv]
expected_figure: "$97,210"
