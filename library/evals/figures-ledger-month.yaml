id: figures-ledger-month
description: Four of the ten rows, with decimal commas.
query: What were our purchases in September 2026, in all?
company_context: {name: Ostervane Bakeries}
books: [books/ostervane/purchases.csv]
expected_figure: "€21,735.55"
