id: figures-what-if-hires
description: October's loss and twice 13,400.
query: What would the net loss of October 2026 have been with two more engineers at $13,400 a month each?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$121,640"
