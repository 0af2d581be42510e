// Sarifcheck does the parts of .ci/sarif that read JSON.
//
//	sarifcheck schema SCHEMA FILE   fails unless FILE meets SCHEMA
//	sarifcheck verdict REPORT       fails if the Multitool's REPORT has an error
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func main() {
	err := errors.New("usage: sarifcheck schema SCHEMA FILE | verdict REPORT")
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "schema":
		err = checkSchema(args[1], args[2])
	case len(args) == 2 && args[0] == "verdict":
		err = checkResult(args[1])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func read(file string, into any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func checkSchema(schemaFile, file string) error {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(schemaFile)
	if err != nil {
		return err
	}
	var document any
	if err := read(file, &document); err != nil {
		return err
	}
	return schema.Validate(document)
}

func checkResult(file string) error {
	var report struct {
		Runs []struct {
			Invocations []struct{ ExecutionSuccessful bool }
			Results     []struct {
				RuleID, Level string
				Message       json.RawMessage
			}
		}
	}
	if err := read(file, &report); err != nil {
		return err
	}
	if len(report.Runs) != 1 || len(report.Runs[0].Invocations) != 1 || !report.Runs[0].Invocations[0].ExecutionSuccessful {
		return errors.New("the Multitool did not finish")
	}
	var faults []error
	for _, result := range report.Runs[0].Results {
		if result.Level == "error" {
			faults = append(faults, fmt.Errorf("%s: %s", result.RuleID, result.Message))
		}
	}
	return errors.Join(faults...)
}
