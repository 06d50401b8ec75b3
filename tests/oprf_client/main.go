// A client of RFC 9497 whose cryptography is not ours, but that of Cloudflare's CIRCL.
//
// It reads one message in hex from each line, and prints its output in hex. The arguments are the
// server: a command that answers lines of blinded points with lines of evaluated ones.
package main

import (
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/cloudflare/circl/oprf"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func decodeLines(text []byte) (lines [][]byte) {
	for _, line := range strings.Split(strings.TrimSuffix(string(text), "\n"), "\n") {
		lines = append(lines, must(hex.DecodeString(line)))
	}
	return lines
}

func evaluate(suite oprf.Suite, request *oprf.EvaluationRequest) *oprf.Evaluation {
	var blinded strings.Builder
	for _, point := range request.Elements {
		fmt.Fprintf(&blinded, "%x\n", must(point.MarshalBinaryCompress()))
	}

	server := exec.Command(os.Args[1], os.Args[2:]...)
	server.Stdin, server.Stderr = strings.NewReader(blinded.String()), os.Stderr

	var evaluation oprf.Evaluation
	for _, line := range decodeLines(must(server.Output())) {
		point := suite.Group().NewElement()
		evaluation.Elements = append(evaluation.Elements, must(point, point.UnmarshalBinary(line)))
	}
	return &evaluation
}

func main() {
	suite := oprf.SuiteRistretto255
	client := oprf.NewClient(suite)

	blinds, request, err := client.Blind(decodeLines(must(io.ReadAll(os.Stdin))))
	for _, output := range must(client.Finalize(blinds, evaluate(suite, must(request, err)))) {
		fmt.Printf("%x\n", output)
	}
}
