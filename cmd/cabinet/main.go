// Cabinet is a company's executive team in one program.
package main

import (
	"context"
	"os"
	_ "time/tzdata" // Windows and small containers have no zone files

	"github.com/cabinet/cabinet/internal/cli"
	"github.com/cabinet/cabinet/internal/platform/footprint"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/picture"
	"github.com/cabinet/cabinet/internal/tool/web"
)

func main() {
	extract.RunHelper()
	picture.RunHelper()
	table.RunHelper()
	web.RunHelper()
	footprint.Fit()
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr))
}
