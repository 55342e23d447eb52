// Command kernelscope runs the same studies as the page.
package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"kernelscope/core/disk"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
)

// The Makefile sets these. datasets is the folder that it was given as DATASETS.
var version, datasets = "dev", ""

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	go func() { // a second interrupt ends the process at once
		<-ctx.Done()
		stop()
	}()
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run returns the exit status: 2 for bad input, 130 after an interrupt.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return 130
	default:
		root.PrintErrln("kernelscope:", report.Printable(strings.Join(strings.Fields(err.Error()), " ")))
		return 2
	}
}

type options struct {
	json            bool
	csv, svg        string
	figure, workers int
	memory          int
}

func newRoot() *cobra.Command {
	var o options
	root := &cobra.Command{
		Use: "kernelscope", Version: version, SilenceUsage: true, SilenceErrors: true,
		Short: "How many samples does a kernel, or an infinitely wide network, need?",
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&o.json, "json", false, "print the whole result as JSON")
	flags.StringVar(&o.csv, "csv", "", "print this `table` as CSV")
	flags.StringVar(&o.svg, "svg", "", "write the figure to this `file`")
	flags.IntVar(&o.figure, "figure", 1, "which figure --svg writes")
	flags.IntVar(&o.workers, "workers", runtime.GOMAXPROCS(0), "workers to compute with")
	flags.IntVar(&o.memory, "memory", 1200, "`megabytes` for kernel matrices and their factors")
	root.MarkFlagsMutuallyExclusive("json", "csv")
	cobra.EnableCommandSorting = false
	for _, s := range catalogue.All {
		root.AddCommand(studyCommand(s, &o))
	}
	root.AddCommand(&cobra.Command{
		Use: "open LINK", Short: "Replay a link copied from the page.", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := catalogue.All.ParseLink(args[0])
			if err != nil {
				return err
			}
			return o.execute(cmd, request)
		},
	})
	return root
}

func studyCommand(s *study.Study, o *options) *cobra.Command {
	cmd := &cobra.Command{Use: s.Name, Short: s.About, Args: cobra.NoArgs}
	flags := cmd.Flags()
	flags.SortFlags = false
	defaults, _ := s.Request().Values() // there is nothing in it to be wrong
	for _, p := range s.Params {
		help := p.Help
		if allowed := p.Range(); allowed != "" {
			help += " (" + allowed + ")"
		}
		if p.Auto != "" {
			help += " (default: " + p.Auto + ")"
		}
		if p.Kind == param.Flag {
			flags.Bool(p.Name, false, help)
		} else {
			flags.String(p.Name, defaults.Text(p.Name), help)
		}
		if p.Kind == param.Choice {
			_ = cmd.RegisterFlagCompletionFunc(p.Name, cobra.FixedCompletions(p.Values(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
		}
	}
	compare := flags.StringArray(param.Compare, nil, param.CompareHelp)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		request := s.Request()
		request.Compare = *compare
		for _, p := range s.Params {
			if flag := flags.Lookup(p.Name); flag.Changed {
				request.Given[p.Name] = flag.Value.String()
			}
		}
		return o.execute(cmd, request)
	}
	return cmd
}

func (o *options) execute(cmd *cobra.Command, request param.Request) error {
	if o.workers < 1 || o.workers > 1024 || o.memory < 16 || o.memory > 1<<20 {
		return errors.New("workers must be from 1 to 1024, and memory from 16 to 1048576")
	}
	runtime.GOMAXPROCS(min(o.workers, runtime.GOMAXPROCS(0)))
	defer runtime.KeepAlive(paceCollections(o.memory << 20))
	session := disk.NewSession(disk.Library{Optional: cmp.Or(os.Getenv("KERNELSCOPE_DATASETS"), datasets)}, o.workers, o.memory<<20)
	bar := newBar(cmd.ErrOrStderr())
	result, err := session.Run(cmd.Context(), request, study.Observer{Progress: bar.show})
	bar.clear()
	if err != nil {
		return err
	}
	return o.write(cmd.OutOrStdout(), result)
}

// paceCollections keeps garbage to a modest share of the budget. It returns a ballast, which is never touched and so
// takes no memory, and which spares a short run the collections of a heap that only grows.
func paceCollections(budget int) (ballast []byte) {
	const garbagePercent, largestBallast = 30, 1280 << 20
	debug.SetGCPercent(garbagePercent)
	return make([]byte, min(budget, largestBallast))
}
