package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/admin/backup"
	"github.com/cabinet/cabinet/internal/cli/process"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

func backupCommand(c *console) *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "backup [FILE or FOLDER]",
		Short: "Save the whole workspace in one archive",
		Long: `Save the database, the settings, the secrets and every file of the workspace in
one ZIP archive. The server may keep running. Without a name, the archive goes
to backups/ in the workspace. It is not encrypted: keep it as you keep your keys.`,
		Example: "  cabinet backup /mnt/backups/\n  cabinet backup before-upgrade.zip",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.withHome(func(ctx context.Context, home string, args []string) error {
			if _, err := os.Stat(filepath.Join(home, config.FileName)); err != nil {
				return fmt.Errorf("there is no workspace in %s. Set CABINET_HOME to the one to back up", home)
			}
			target := cmp.Or(strings.Join(args, ""), filepath.Join(home, "backups")+"/")
			if info, err := os.Stat(target); err == nil && info.IsDir() || os.IsPathSeparator(target[len(target)-1]) {
				if err := os.MkdirAll(target, 0o700); err != nil {
					return err
				}
				target = filepath.Join(target, time.Now().Format("cabinet-20060102-150405.zip"))
			}
			from := backup.Workspace{Home: home, DatabaseURL: config.DatabaseURL(home, c.environ)}
			made, err := backup.Create(ctx, from, target, version(), time.Now())
			if err != nil {
				return err
			}
			if made.Database == "none" {
				c.note("Warning: no database was found, so the archive holds only files. If the server uses PostgreSQL, set DATABASE_URL here too.")
			}
			for _, link := range made.Links {
				c.note("Warning: %s links to something outside the workspace, and only the link is saved.", link)
			}
			if c.json {
				return c.printJSON(map[string]any{"file": target, "database": made.Database, "created_at": made.Created})
			}
			c.say("%s", target)
			c.note("The archive holds your keys and documents. Keep a copy on another disk.")
			return nil
		}),
	})
}

func restoreCommand(c *console) *cobra.Command {
	var check bool
	var opts backup.RestoreOptions
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Check a backup and restore the workspace from it",
		Long: `Check a backup and restore the workspace from it. The server must be stopped.
Nothing is deleted: whatever the backup replaces moves to backups/.

Access that was taken away after the backup stays so, and no approval runs twice.
If the replaced database cannot show what happened since, all personal tokens
and waiting approvals are ended, unless you give --moving.`,
		Example: "  cabinet restore --check cabinet-20270104-030000.zip\n  CABINET_HOME=~/acme cabinet restore cabinet-20270104-030000.zip",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			archive, err := backup.Open(args[0])
			if err != nil {
				return err
			}
			defer archive.Close()
			c.say("The backup is whole. Cabinet %s made it on %s.", archive.Version, archive.Created.Local().Format("2 January 2006 at 15:04 MST"))
			home, err := c.home()
			if check || err != nil {
				return err
			}
			release, err := exclusive(cmd.Context(), home)
			if err != nil {
				return err
			}
			defer release()
			opts.Home, opts.Environ, opts.Now = home, c.environ, time.Now()
			outcome, err := archive.Restore(cmd.Context(), opts)
			if err != nil {
				return err
			}
			c.reportRestore(opts, outcome)
			return nil
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "only check the archive")
	cmd.Flags().BoolVar(&opts.Force, "force", false, "replace a workspace that has been used")
	cmd.Flags().BoolVar(&opts.Moving, "moving", false, "the workspace has not run since the backup: keep its tokens and approvals")
	return cmd
}

func (c *console) reportRestore(opts backup.RestoreOptions, outcome backup.Outcome) {
	c.say("Restored the workspace %s.", opts.Home)
	if outcome.Aside != "" {
		c.say("What it replaced is in %s.", outcome.Aside)
	}
	if outcome.Tokens > 0 || outcome.Approvals > 0 {
		c.say("Ended %s and %s that may have been revoked or decided since the backup.",
			phrase.Count(outcome.Tokens, "token"), phrase.Count(outcome.Approvals, "waiting approval"))
	}
	if !outcome.Compared && !opts.Moving {
		c.say("The roster is as it was at the backup. Archive anyone who has left since.")
	}
}

func copyCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "copy-to-postgres [URL]",
		Short: "Copy the workspace's SQLite database into PostgreSQL",
		Long: `Copy the workspace's SQLite database into an empty PostgreSQL database: the one
at URL, or else the one that DATABASE_URL names. The server must be stopped.
Unfinished work goes on there, and the SQLite file stays as it is.`,
		Example: "  cabinet copy-to-postgres postgres://cabinet@db.example.com/cabinet",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.withHome(func(ctx context.Context, home string, args []string) error {
			target := cmp.Or(strings.Join(args, ""), config.DatabaseURL(home, c.environ))
			if target == "" {
				return misuse{errors.New("name the PostgreSQL database by its URL, or set DATABASE_URL")}
			}
			release, err := exclusive(ctx, home)
			if err != nil {
				return err
			}
			defer release()
			rows, err := backup.CopyToPostgres(ctx, home, target)
			if err != nil {
				return err
			}
			c.say("Copied %s. With DATABASE_URL set to that database, in the environment or in %s, start the server again.",
				phrase.Count(rows, "row"), filepath.Join(home, config.EnvName))
			return nil
		}),
	}
}

// exclusive keeps servers from starting on the workspace until release is called, and refuses if one runs.
func exclusive(ctx context.Context, home string) (release func(), err error) {
	if release, err = process.Gate(ctx, home); err != nil {
		return nil, err
	}
	if running := process.Running(home); len(running) > 0 {
		release()
		return nil, fmt.Errorf("process %d is using the workspace. Run `cabinet stop`, or end that command, and try again", running[0].PID)
	}
	return release, nil
}
