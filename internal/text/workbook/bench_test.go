package workbook_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/text/workbook"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

// Workbooks are loaded in a helper process, as in the product.
func TestMain(m *testing.M) {
	workbook.RunHelper()
	os.Exit(m.Run())
}

// BenchmarkWhatIf changes the growth of a 60-month model, and reads its closing cash in every month.
func BenchmarkWhatIf(b *testing.B) {
	plan := set([]string{"Plan!B2:BI2"}, "Inputs!B2", "4%")
	for _, formulas := range []int{20_000, 200_000} {
		data := workbooktest.Generated(formulas)
		b.Run(fmt.Sprint(formulas, "/loaded"), func(b *testing.B) {
			s := open(b, data)
			for b.Loop() {
				run(b, s, plan)
			}
		})
		b.Run(fmt.Sprint(formulas, "/first"), func(b *testing.B) {
			for b.Loop() {
				s := open(b, data)
				run(b, s, plan)
				s.Close()
			}
		})
		b.Run(fmt.Sprint(formulas, "/libreoffice"), func(b *testing.B) { convertWithLibreOffice(b, data) })
	}
	b.Run("20000/excelize", func(b *testing.B) { calculateWithExcelize(b, workbooktest.Generated(20_000)) })
	b.Run("compile", func(b *testing.B) {
		for b.Loop() {
			s, err := workbook.Open(b.Context(), b.TempDir(), workbooktest.File(workbooktest.Model), time.Time{})
			if err != nil {
				b.Fatal(err)
			}
			s.Close()
		}
	})
	b.Run("refused", func(b *testing.B) {
		data := workbooktest.Generated(2 * workbook.MaxFormulas)
		for b.Loop() {
			if _, err := workbook.Open(b.Context(), workbooktest.CacheDir(), data, time.Time{}); err == nil {
				b.Fatal("a workbook past the limit was loaded")
			}
		}
	})
}

// convertWithLibreOffice starts it, has it work the model out and saves that, which is the least that it can be asked.
func convertWithLibreOffice(b *testing.B, data []byte) {
	folder := b.TempDir()
	file := filepath.Join(folder, "model.xlsx")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		b.Fatal(err)
	}
	convert := func() error {
		return exec.Command("soffice", "-env:UserInstallation=file://"+folder, "--headless", "--convert-to", "xlsx", "--outdir", folder+"/out", file).
			Run()
	}
	if err := convert(); err != nil { // the first start also makes a profile
		b.Skip("LibreOffice's soffice could not be run: ", err)
	}
	for b.Loop() {
		if err := convert(); err != nil {
			b.Fatal(err)
		}
	}
}

func calculateWithExcelize(b *testing.B, data []byte) {
	file, err := excelize.OpenReader(bytes.NewReader(data))
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		err := file.SetCellValue("Inputs", "B2", 0.04)
		for month := 0; month < 60 && err == nil; month++ {
			_, err = file.CalcCellValue("Plan", workbooktest.Column(month+2)+"2")
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
