package access

import "testing"

func everyLabel() (labels []Label) {
	for _, visibility := range []Visibility{Team, Leadership, Private} {
		for owner := range int64(3) {
			for level := range levelNobody + 1 {
				labels = append(labels, Label{Visibility: visibility, OwnerID: owner, Level: level})
			}
		}
	}
	return labels
}

func everyClearance() (clearances []Clearance) {
	for person := range int64(4) {
		for level := range levelNobody {
			clearances = append(clearances, Clearance{Level: level, PersonID: person})
		}
	}
	return clearances
}

func TestAJoinIsReadByExactlyThoseWhoReadBoth(t *testing.T) {
	for _, a := range everyLabel() {
		for _, b := range everyLabel() {
			covers := true
			for _, c := range everyClearance() {
				if c.Sees(a.Join(b)) != (c.Sees(a) && c.Sees(b)) {
					t.Fatalf("%+v and %+v join to %+v, which is wrong for %+v", a, b, a.Join(b), c)
				}
				covers = covers && (c.Sees(a) || !c.Sees(b))
			}
			if a.Covers(b) != covers {
				t.Fatalf("%+v covers %+v: %v, want %v", a, b, !covers, covers)
			}
		}
	}
}

func TestMarksSurviveAJoinAndStorage(t *testing.T) {
	want := Label{Visibility: Private, OwnerID: 7, Level: LevelLeadership, Tainted: true, LocalOnly: true}
	joined := Outside().Join(PrivateTo(7).At(LevelLeadership)).Join(Label{Visibility: Team, LocalOnly: true})
	stored, err := joined.Value()
	if err != nil {
		t.Fatal(err)
	}
	var got Label
	if err := got.Scan(stored); err != nil || got != want {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
}
