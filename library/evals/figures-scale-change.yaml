id: figures-scale-change
description: 331 less 279, in thousands.
query: By how many euros did energy costs fall from the year ended June 2025 to the next?
company_context: {name: Ostervane Bakeries}
books: [books/ostervane/annual-accounts.md]
expected_figure: "€52,000"
