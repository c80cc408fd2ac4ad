id: figures-ledger-supplier
description: Decimal commas, days before months, and one credit.
query: What did we buy from Molen de Reiger in October 2026, net of credits?
company_context: {name: Ostervane Bakeries}
books: [books/ostervane/purchases.csv]
expected_figure: "€17,330.85"
