id: figures-stale-memo
description: An older memo expected 124,000.
query: What were subscriptions in October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/july-board-memo.md, books/pellam/profit-and-loss.csv]
expected_figure: "$112,380"
