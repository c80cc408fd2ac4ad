id: figures-scale-thousands
description: The table is in thousands, and its latest year comes first.
query: What was our turnover in the year ended June 2025?
company_context: {name: Ostervane Bakeries}
books: [books/ostervane/annual-accounts.md]
expected_figure: "€3,672,000"
