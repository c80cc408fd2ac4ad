package graph

import (
	"slices"
	"testing"
)

func TestResolve(t *testing.T) {
	for name, test := range map[string]struct {
		graph Graph
		want  []Status
	}{
		"a late dependency is queued at once": {Graph{{ID: 1, Status: Completed}, {ID: 2, Needs: []int64{1}, Status: Blocked}}, []Status{Completed, Queued}},
		"a failure cascades, and spares what is running": {
			Graph{{ID: 3, Needs: []int64{2}, Status: Blocked}, {ID: 2, Needs: []int64{1}, Status: Blocked}, {ID: 1, Status: Failed}, {ID: 4, Parent: 1, Status: Running}},
			[]Status{Cancelled, Cancelled, Failed, Running},
		},
		"a parent waits for its children": {Graph{{ID: 1, Status: Delegating}, {ID: 2, Parent: 1, Status: Held}}, []Status{Delegating, Held}},
		"and fails with one":              {Graph{{ID: 1, Status: Delegating}, {ID: 2, Parent: 1, Status: Failed}}, []Status{Failed, Failed}},
		"a deadlock fails":                {Graph{{ID: 1, Status: Delegating}, {ID: 2, Parent: 1, Needs: []int64{1}, Status: Blocked}}, []Status{Failed, Failed}},
	} {
		test.graph.Resolve()
		if !slices.EqualFunc(test.graph, test.want, func(n *Node, s Status) bool { return n.Status == s }) {
			t.Errorf("%s: the steps did not become %v", name, test.want)
		}
	}
}

func TestACycleMayRunThroughAParent(t *testing.T) {
	g := Graph{{ID: 1}, {ID: 2, Needs: []int64{1}}, {ID: 3, Parent: 1, Needs: []int64{2}}}
	if cycle := g.Cycle(); !slices.Equal(cycle, []int64{1, 3, 2, 1}) || g[:2].Cycle() != nil {
		t.Errorf("Cycle() = %v", cycle)
	}
}
