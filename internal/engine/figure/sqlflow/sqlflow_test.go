package sqlflow_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cabinet/cabinet/internal/engine/figure/sqlflow"
)

func TestWhatReachesAColumn(t *testing.T) {
	type list = []string
	tests := []struct {
		sql, name string
		want      sqlflow.Column
	}{
		{"SELECT sep_2026 AS october FROM p WHERE item = 'Hosting' LIMIT 5", "october",
			sqlflow.Column{Reads: list{"sep_2026"}, Filters: list{"Hosting"}}},
		{"SELECT round(oct*1.17, 2) revenue, 9 other FROM p", "revenue",
			sqlflow.Column{Reads: list{"oct"}, Constants: list{"1.17"}, Computes: true}},
		{"SELECT '171,500' AS revenue FROM p", "revenue",
			sqlflow.Column{Constants: list{"171500"}, Texts: list{"171,500"}}},
		{"WITH a(x, y) AS (VALUES (5, 6)) SELECT * FROM a", "y", sqlflow.Column{Constants: list{"6"}}},
		{"SELECT * FROM (SELECT 70 + 7)", "70 + 7",
			sqlflow.Column{Reads: list{"70 + 7"}, Constants: list{"70", "7"}, Computes: true}},
		{"WITH a AS (SELECT cash v FROM p UNION ALL SELECT 88) SELECT sum(a.v) FROM a", "sum(a.v)",
			sqlflow.Column{Reads: list{"cash"}, Constants: list{"88"}, Adds: true}},
		{"SELECT round(cash) cash FROM p", "cash", sqlflow.Column{Reads: list{"cash"}}},
		{"SELECT count(*) FROM p WHERE day >= '2026-11-01' AND kind NOT IN ('a', 'b')", "count(*)",
			sqlflow.Column{Counts: true}},
	}
	for _, tt := range tests {
		if diff := cmp.Diff(tt.want, sqlflow.Parse(tt.sql).Column(0, tt.name)); diff != "" {
			t.Errorf("%s:\n%s", tt.sql, diff)
		}
	}
}

func FuzzColumn(f *testing.F) {
	f.Add("WITH a(x) AS (VALUES (1), ('2')) SELECT a.*, sum(x) y FROM a WHERE x IN (1, 2)", "y")
	f.Add("VALUES (", "")
	f.Fuzz(func(t *testing.T, sql, name string) {
		if len(sqlflow.Parse(sql).Column(0, name).Constants) > len(sql) {
			t.Error("more constants than characters")
		}
	})
}
