package finding

import "testing"

func TestSameNearby(t *testing.T) {
	sql := func(title, quote string) Kind { return Kind{Rule: "sql", CWE: 89, Title: title, Quote: quote} }
	built := sql("SQL injection in load", `text = "select " + key`)
	for name, test := range map[string]struct {
		a, b Kind
		same bool
	}{
		"the line that runs it, in other words": {built, sql("Request data is concatenated", "rows = db.run(text)"), true},
		"that line, with no CWE":                {built, Kind{Rule: "sql", Title: "Request data is concatenated", Quote: "rows = db.run(text)"}, false},
		"that line, with another CWE":           {built, Kind{Rule: "sql", CWE: 22, Title: built.Title, Quote: "rows = db.run(text)"}, false},
		"the name is only set again":            {built, sql("Request data is concatenated", `text = "delete " + row`), false},
		"the rest of a statement":               {sql(built.Title, "db.run("), sql(built.Title, `"select " + key)`), true},
		"an edited line":                        {sql(built.Title, ""), sql(built.Title, "db.run(key)"), true},
		"two calls under one title":             {sql(built.Title, "a = db.run(name)"), sql(built.Title, "b = db.run(order)"), false},
		"two other calls":                       {sql(built.Title, "db.run(name)"), sql(built.Title, "log.raw(order)"), false},
		"the head of the function":              {sql(built.Title, "db.run(key)"), Kind{Rule: "sql", Title: built.Title, Quote: "def load(key):", Within: "Rows.load"}, true},
		"each title names its own value": {
			sql("SQL injection through the name parameter", `a = "select " + name`),
			sql("SQL injection through the order parameter", `b = "delete " + order`), false,
		},
	} {
		if test.a.SameNearby(test.b) != test.same || test.b.SameNearby(test.a) != test.same {
			t.Errorf("%s: want %t", name, test.same)
		}
	}
}
