package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

func TestAnEmptyFileWithoutATypeIsCalledEmpty(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	const form = "--x\r\nContent-Disposition: form-data; name=file; filename=empty.csv\r\n\r\n\r\n--x--\r\n"
	got := c.Do(http.MethodPost, "/documents", form, "Content-Type", "multipart/form-data; boundary=x")
	got.Want(http.StatusBadRequest)
	if !strings.Contains(got.Body, "empty.csv is empty") {
		t.Errorf("refused with %s", got.Body)
	}
}
