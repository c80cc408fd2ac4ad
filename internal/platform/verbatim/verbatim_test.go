package verbatim

import "testing"

func TestOnlyALongRunOrAWholeShortPassageIsACopy(t *testing.T) {
	const memo = "The summer party for FY2027 will be on the roof, and we need a caterer by the end of May."
	for _, tt := range []struct {
		text, passage string
		want          bool
	}{
		{"Hire two engineers by the end of June.", memo, false},
		{"Call it Kestrel, for FY2027.", memo, false},
		{"It says: *the summer party for FY2027 will be on the ROOF and we*…", memo, true},
		{"It says: the summer party for FY2027 will be on the roof, and so on.", memo, false},
		{"I found that the door code is 4471.", "The door code is 4471", true},
		{"The door is blue.", "The door code is 4471", false},
		{"It is saved now.", "Saved.", false},
		{"文件说公司计划明年在上海开设新的办公室。", "我们公司计划明年在上海开设新的办公室并招聘员工", true},
	} {
		if got := New(tt.text).Copies(tt.passage); got != tt.want {
			t.Errorf("%q copies %q: %v, want %v", tt.text, tt.passage, got, tt.want)
		}
	}
}
