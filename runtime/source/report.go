package source

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"canvass/internal/lazy"
	"canvass/secret"
	"canvass/selectq"
	"canvass/shard/outline"
)

// OwnReport is why a file is skipped that canvass wrote. A report quotes the code
// that it found fault with, and what an earlier agent thought of it.
const OwnReport selectq.Reason = "canvass report"

// isReport reports whether a file is a scan's report or dry run, in any format. It
// asks for a name that no program has and for the form of the whole text, so that
// code cannot hide behind a report's first line. Nor can a token: reports mask those.
func isReport(name, text string) bool {
	return looksLikeReport(name, text) && !slices.ContainsFunc(secret.Find(text), func(found secret.Found) bool { return !secret.IsVague(found.Kind) })
}

func looksLikeReport(name, text string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".html", ".htm":
		return htmlReport().MatchString(text[:min(len(text), 1000)]) && strings.HasSuffix(text, "</footer>\n</body>\n</html>\n") &&
			!strings.Contains(strings.ToLower(text), "<script") && !strings.Contains(text, "<?") && !strings.Contains(text, "<%")
	case ".json", ".sarif", ".md", ".markdown", ".txt", ".log", ".out", "":
		return isJSONReport(text) || isProseReport(name, text)
	}
	return false
}

var (
	reportName  = lazy.Regexp(`(?i)report|canvass|result|^out`)
	packageList = lazy.Regexp(`(requirements|constraints)[^/]*(/[^/]*)?\.txt$`)

	// The policy keeps a browser from running anything in the page.
	htmlReport = lazy.Regexp(`^<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n` +
		`<meta http-equiv="Content-Security-Policy" content="default-src &#39;none&#39;; base-uri &#39;none&#39;; form-action &#39;none&#39;; ` +
		`style-src &#39;sha256-(&#43;|[\w/=])+&#39;">\n(<meta .*>\n)*<title>canvass · `)
	// A text report ends in a table of facts, whose rows may wrap.
	textFacts   = lazy.Regexp(`(?m)^(  Scan {6}.*\n( {12}.*\n)*  Coverage  |(Dry run: no agent ran|The planned scan, which).*\n  Sites {5})[\d,]+ sites? in [\d,]+ files?.*\n(  .*\n)+\z`)
	gitlabEntry = lazy.Regexp(`^canvass/[\w-]+ [0-9a-f]{32} |^.+/.+ [0-9a-f]{12,32} .* \([0-9a-f]{12}[,)]`)
)

// isProseReport knows text and Markdown, of which only one end has a form. So the name
// must rule out a program, and a script needs neither an extension nor a #! line.
func isProseReport(name, text string) bool {
	base, language := path.Base(name), outline.Detect(name, text[:min(len(text), 200)])
	if language.Source || language.Name == "config" || strings.HasPrefix(text, "#!") || packageList().MatchString(name) ||
		path.Ext(base) == "" && !reportName().MatchString(base) {
		return false
	}
	return strings.HasPrefix(text, "<!-- canvass -->\n\n### canvass · ") ||
		strings.Contains(text, " site") && textFacts().MatchString(text[max(0, len(text)-4000):])
}

func isJSONReport(text string) bool {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return false
	}
	top := gjson.Parse(text)
	var fits bool
	switch {
	case top.IsArray():
		top.ForEach(func(_, entry gjson.Result) bool {
			fits = gitlabEntry().MatchString(entry.Get("check_name").Str+" "+entry.Get("fingerprint").Str+" "+entry.Get("description").Str) ||
				entry.Get("firstSeen").Exists() && entry.Get("events.0.state").Exists() && entry.Get("frame.lines").IsArray() // of `canvass findings`
			return fits
		})
	case hasOnlyKeys(top, "$schema version runs"):
		fits = top.Get("runs.0.tool.driver.name").Str == "canvass"
	case hasOnlyKeys(top, "version complete whole summary findings refuted intended dismissed fixed chains coverage usage notices gate scope scans rules run"):
		fits = top.Get("run.canvass").Exists()
	case hasOnlyKeys(top, "version scope sites shards cachedShards estimate coverage rules notices"):
		fits = top.Get("cachedShards").Exists()
	}
	return fits && gjson.Valid(text)
}

func hasOnlyKeys(object gjson.Result, keys string) (only bool) {
	object.ForEach(func(key, _ gjson.Result) bool {
		only = slices.Contains(strings.Fields(keys), key.Str)
		return only
	})
	return only
}
