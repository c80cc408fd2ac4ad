id: figures-scale-share
description: 1,502 over 4,291.
query: What percentage of turnover went on ingredients in the year ended June 2026?
company_context: {name: Ostervane Bakeries}
books: [books/ostervane/annual-accounts.md]
expected_figure: "35.00%"
