//go:build !js

package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ordinaryTables are in R's packages modeldata and mlbench.
var ordinaryTables = []struct{ name, target string }{
	{"ames", "Sale_Price"}, {"credit_data", "Status"}, {"mlc_churn", "churn"}, {"Sacramento", "price"}, {"meats", "fat"}, {"hpc_data", "class"},
	{"car_prices", "Price"}, {"Chicago", "ridership"}, {"Soybean", "Class"}, {"DNA", "Class"}, {"Ozone", "V4"}, {"LetterRecognition", "lettr"},
}

// splitInR writes three quarters of a table's rows that have a target, and the rest.
const splitInR = `given <- commandArgs(TRUE)
data(list = given[1], package = c("modeldata", "mlbench"))
table <- as.data.frame(get(given[1]))
set.seed(1)
rows <- sample(which(!is.na(table[[given[2]]])))
trained <- seq_len(floor(0.75 * length(rows)))
write.csv(table[rows[trained], ], file.path(given[3], "train.csv"), row.names = FALSE)
write.csv(table[rows[-trained], ], file.path(given[3], "test.csv"), row.names = FALSE)`

// ordinary compares fits of tables with gaps, text and dates with the better of boosting and a forest.
func (b *bench) ordinary() {
	const wantedMean, wantedWorst = 0.95, 1.15
	if exec.Command("Rscript", "-e", "library(modeldata); library(mlbench)").Run() != nil || !hasPeers() {
		return
	}
	folder := must(os.MkdirTemp("", "ordinary"))
	defer func() { check(os.RemoveAll(folder)) }()
	var ours, theirs, logs, worst float64
	for _, table := range ordinaryTables {
		check(exec.Command("Rscript", "-e", strings.ReplaceAll(splitInR, "\n", "; "), table.name, table.target, folder).Run())
		seconds, output := commandOutput(fmt.Sprintf("fit?data=%s/train.csv&predict=%[1]s/test.csv&target=%s", folder, table.target))
		check(os.WriteFile(filepath.Join(folder, "fit.json"), output, 0o600))
		peers, ratio := peer(1, "ordinary.py", folder, table.target)
		ours, theirs, logs, worst = ours+seconds, theirs+peers, logs+math.Log(ratio), max(worst, ratio)
	}
	mean := math.Exp(logs / float64(len(ordinaryTables)))
	b.row("`fit` on twelve ordinary tables in the command; the peers are boosting and a forest together", ours, theirs,
		verdict{fmt.Sprintf("loss %.2f times the better peer's, as a geometric mean; %.2f at worst", mean, worst), mean <= wantedMean && worst <= wantedWorst})
}
