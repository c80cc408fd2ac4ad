id: figures-sum-quarter
description: Three months of Total Income, without counting its parts twice.
query: What was our revenue from July to September 2026, in all?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$323,320"
