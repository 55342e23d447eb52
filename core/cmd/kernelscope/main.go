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
	"kernelscope/core/study"
)

// The Makefile sets these. datasets is the folder that it was given as DATASETS.
var version, datasets = "dev", ""

const ballastMegabytes = 384

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	go func() { // a second interrupt ends the process at once
		<-ctx.Done()
		stop()
	}()
	// Untouched, a ballast takes no memory, and spares a short run the collections of a heap that only grows.
	ballast := make([]byte, ballastMegabytes<<20)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(status)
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
		root.PrintErrln("kernelscope:", study.Printable(strings.Join(strings.Fields(err.Error()), " ")))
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
	flags.IntVar(&o.memory, "memory", 1200, "`megabytes` to keep kernel tiles or a factor in")
	root.MarkFlagsMutuallyExclusive("json", "csv")
	cobra.EnableCommandSorting = false
	for _, s := range study.All {
		root.AddCommand(studyCommand(s, &o))
	}
	root.AddCommand(&cobra.Command{
		Use: "open LINK", Short: "Replay a link copied from the page.", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := study.ParseLink(args[0])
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
	defaults, _ := study.Request{Study: s.Name}.Values() // there is nothing in it to be wrong
	for _, p := range s.Params {
		help := p.Help
		if allowed := p.Range(); allowed != "" {
			help += " (" + allowed + ")"
		}
		if p.Auto != "" {
			help += " (default: " + p.Auto + ")"
		}
		if p.Kind == study.Flag {
			flags.Bool(p.Name, false, help)
		} else {
			flags.String(p.Name, defaults.Text(p.Name), help)
		}
		if p.Kind == study.Choice {
			values := strings.Split(strings.TrimPrefix(p.Range(), "one of "), ", ")
			_ = cmd.RegisterFlagCompletionFunc(p.Name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
		}
	}
	compare := flags.StringArray(study.Compare, nil, study.CompareHelp)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		request := study.Request{Study: s.Name, Given: map[string]string{}, Compare: *compare}
		for _, p := range s.Params {
			if flag := flags.Lookup(p.Name); flag.Changed {
				request.Given[p.Name] = flag.Value.String()
			}
		}
		return o.execute(cmd, request)
	}
	return cmd
}

func (o *options) execute(cmd *cobra.Command, request study.Request) error {
	if o.workers < 1 || o.workers > 1024 || o.memory < 16 || o.memory > 1<<20 {
		return errors.New("workers must be from 1 to 1024, and memory from 16 to 1048576")
	}
	runtime.GOMAXPROCS(min(o.workers, runtime.GOMAXPROCS(0)))
	debug.SetMemoryLimit(int64(o.memory+ballastMegabytes+700) << 20)
	session := disk.NewSession(disk.Library{Optional: cmp.Or(os.Getenv("KERNELSCOPE_DATASETS"), datasets)}, o.workers, o.memory<<20)
	bar := newBar(cmd.ErrOrStderr())
	result, err := session.Run(cmd.Context(), request, study.Observer{Progress: bar.show})
	bar.clear()
	if err != nil {
		return err
	}
	return o.write(cmd.OutOrStdout(), result)
}
