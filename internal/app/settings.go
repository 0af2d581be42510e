package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"canvass/internal/userdir"
	"canvass/internal/yamlfile"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/price"
	"canvass/scan/rules"
)

// repoConfig is where a repository keeps its settings.
const repoConfig = ".canvass/config.yaml"

const maxPasses = 20

// Settings are what flags, variables and config files can all say. A zero field
// says nothing.
type Settings struct {
	Agent       string `yaml:"agent" json:"agent,omitempty"`
	Model       string `yaml:"model" json:"model,omitempty"`
	SkimModel   string `yaml:"skimModel" json:"skimModel,omitempty"`
	MapModel    string `yaml:"mapModel" json:"mapModel,omitempty"`
	VerifyModel string `yaml:"verifyModel" json:"verifyModel,omitempty"`
	ReduceModel string `yaml:"reduceModel" json:"reduceModel,omitempty"`
	Cache       string `yaml:"cache" json:"cache,omitempty"`

	// Policy is a folder of scans, lessons and settings that the repository cannot weaken.
	Policy string `yaml:"policy" json:"policy,omitempty"`

	// FallbackModel is asked what another model has refused.
	FallbackModel string `yaml:"fallbackModel" json:"fallbackModel,omitempty"`

	// Skim is on by default if the agent has a small model, or SkimModel names one.
	Skim Switch `yaml:"skim" json:"skim,omitempty"`

	// Passes is how often the sites that the skim rates 3 are reviewed.
	Passes int `yaml:"passes" json:"passes,omitempty"`

	// CacheReadOnly keeps results from being sent to a shared cache.
	CacheReadOnly bool `yaml:"cacheReadOnly" json:"cacheReadOnly,omitempty"`

	// remote is the shared cache, once Cache has become the folder in front of it.
	remote string

	// TrustRepo lets an agent that cannot be confined review a change.
	TrustRepo bool `yaml:"trustRepo" json:"trustRepo,omitempty"`

	// Permission is the most that a workflow's agents may do.
	Permission *agent.Permission `yaml:"permission" json:"permission,omitempty"`

	MaxUSD     *float64 `yaml:"maxUsd" json:"maxUsd,omitempty"`
	MaxTokens  *int64   `yaml:"maxTokens" json:"maxTokens,omitempty"`
	MaxAgents  *int     `yaml:"maxAgents" json:"maxAgents,omitempty"`
	MaxTurns   int      `yaml:"maxTurns" json:"maxTurns,omitempty"`
	Jobs       int      `yaml:"jobs" json:"jobs,omitempty"`
	Timeout    Duration `yaml:"timeout" json:"timeout,omitempty"`
	FirstToken Duration `yaml:"firstTokenTimeout" json:"firstTokenTimeout,omitempty"`

	// DefaultUSD is set when MaxUSD only pins the default, which nobody asked for.
	DefaultUSD bool `yaml:"-" json:"defaultUsd,omitempty"`

	// Profile says whether scans use a profile where none is committed.
	Profile Switch `yaml:"profile" json:"profile,omitempty"`

	Scans  []string    `yaml:"scans" json:"scans,omitempty"`
	FailOn string      `yaml:"failOn" json:"failOn,omitempty"`
	Prices price.Table `yaml:"prices" json:"prices,omitempty"`
}

// Duration is a length of time, as a file or a flag gives it.
type Duration = yamlfile.Duration

// Switch is a setting that is on or off, or with "" left to its default.
type Switch string

// The positions of a [Switch].
const (
	On  Switch = "on"
	Off Switch = "off"
)

// UnmarshalText also takes the other words that YAML has for the two.
func (s *Switch) UnmarshalText(text []byte) error {
	switch strings.ToLower(strings.TrimSpace(string(text))) {
	case "on", "true", "yes":
		*s = On
	case "off", "false", "no":
		*s = Off
	case "":
		*s = ""
	default:
		return fmt.Errorf("%q is neither on nor off", text)
	}
	return nil
}

// Budget is the caps that the settings ask for.
func (s Settings) Budget() runtime.Budget {
	return runtime.Budget{USD: s.MaxUSD, Tokens: s.MaxTokens, Agents: s.MaxAgents}
}

func (s Settings) check() error {
	negative := s.MaxUSD != nil && !(*s.MaxUSD >= 0) || s.MaxTokens != nil && *s.MaxTokens < 0 || s.MaxAgents != nil && *s.MaxAgents < 0
	if negative || s.Jobs < 0 || s.MaxTurns < 0 {
		return errors.New("a cap, or a number of jobs or turns, cannot be negative")
	}
	if s.MaxUSD != nil && math.IsInf(*s.MaxUSD, 1) {
		return errors.New("every run has a cap; give a number of dollars")
	}
	if s.Profile != "" && s.Profile != On && s.Profile != Off {
		return fmt.Errorf("the profile is on or off, not %q", s.Profile)
	}
	if s.Passes < 0 || s.Passes > maxPasses {
		return fmt.Errorf("the number of passes must be from 1 to %d", maxPasses)
	}
	if s.Skim != "" && s.Skim != On && s.Skim != Off {
		return fmt.Errorf("the skim is on or off, not %q", s.Skim)
	}
	if s.FailOn != "" {
		if _, err := rules.ParseSeverity(s.FailOn); err != nil {
			return err
		}
	}
	for _, model := range []string{s.Model, s.SkimModel, s.MapModel, s.VerifyModel, s.ReduceModel, s.FallbackModel} {
		if _, err := agent.ParseModel(model); err != nil {
			return err
		}
	}
	return nil
}

func readSettings(name string, read func(string) ([]byte, error)) (settings Settings, err error) {
	data, err := read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return settings, nil
	} else if err != nil {
		return settings, err
	}
	if err := yamlfile.Decode(name, data, &settings); err != nil {
		return settings, err
	}
	if err := settings.check(); err != nil {
		return settings, fmt.Errorf("%s: %w", name, err)
	}
	return settings, nil
}

// WithUserFile fills in from the user's config file what a repository cannot set,
// and so what is known before one is opened.
func (s Settings) WithUserFile() (filled, user Settings, err error) {
	if err := s.check(); err != nil {
		return s, user, err
	}
	path, err := userdir.Config(configFile)
	if err != nil {
		return s, user, err
	}
	if user, err = readSettings(path, os.ReadFile); err != nil {
		return s, user, err
	}
	s.Agent, s.Cache = cmp.Or(s.Agent, user.Agent), cmp.Or(s.Cache, user.Cache)
	if s.Policy == "" && user.Policy != "" {
		s.Policy = user.pathsFrom(filepath.Dir(path)).Policy
	}
	s.Policy = expandHome(s.Policy)
	s.CacheReadOnly = s.CacheReadOnly || user.CacheReadOnly
	if isURL(s.Cache) {
		s.remote, s.Cache = s.Cache, ""
	}
	if s.Cache = expandHome(s.Cache); s.Cache == "" {
		s.Cache, err = userdir.Cache()
	}
	s.Prices = price.Builtin()
	maps.Copy(s.Prices, user.Prices)
	return s, user, err
}

// HasSharedCache reports, after [Settings.WithUserFile], whether a bucket stands behind Cache.
func (s Settings) HasSharedCache() bool { return s.remote != "" }

// isURL also holds for a mistyped address, such as s3:/bucket, which must be refused
// rather than made a folder. One letter before a colon is a drive. A folder with a
// colon in its name is written as ./NAME.
func isURL(cache string) bool {
	scheme, _, found := strings.Cut(cache, ":")
	return found && len(scheme) > 1 && !strings.ContainsAny(scheme, `/\`) || strings.Contains(cache, "://") || strings.HasPrefix(strings.ToLower(cache), "s3//")
}

// pathsFrom takes the relative folders of the cache and the policy from dir.
func (s Settings) pathsFrom(dir string) Settings {
	if s.Cache != "" && !isURL(s.Cache) {
		s.Cache = Absolute(dir, expandHome(s.Cache))
	}
	if s.Policy != "" {
		s.Policy = Absolute(dir, expandHome(s.Policy))
	}
	return s
}

// layers are the three places that settings come from, the strongest first.
type layers struct {
	given, repo, user Settings

	policy   *policy // see [layers.obeyPolicy]
	repoFile string  // that repo was read from
}

// ignored lists what the repository's file says and may not. The scanned
// repository is data: it does not choose who reads it, or where results go.
func (l layers) ignored() (warnings []string) {
	for _, setting := range []struct {
		key string
		set bool
	}{{"agent", l.repo.Agent != ""}, {"cache", l.repo.Cache != "" || l.repo.CacheReadOnly}, {"permission", l.repo.Permission != nil}, {"prices", len(l.repo.Prices) > 0}, {"trustRepo", l.repo.TrustRepo}, {"policy", l.repo.Policy != ""}} {
		if setting.set {
			warnings = append(warnings, fmt.Sprintf("%s cannot set %q; give it as a flag, a CANVASS_ variable or in your own config file", l.repoFile, setting.key))
		}
	}
	return warnings
}

// config merges the layers. Of limits, the repository can only lower the user's.
func (l layers) config(backend agent.Backend) runtime.Config {
	config := runtime.Config{
		Backend:    backend,
		Prices:     l.given.Prices,
		Permission: *cmp.Or(l.given.Permission, l.user.Permission, new(agent.Read)),
		Caps:       runtime.DefaultCaps.Set(l.user.Budget()).Lower(l.repo.Budget()).Set(l.given.Budget()),
		Jobs:       limit(l.given.Jobs, l.repo.Jobs, l.user.Jobs, runtime.DefaultJobs),
		MaxTurns:   limit(l.given.MaxTurns, l.repo.MaxTurns, l.user.MaxTurns, runtime.DefaultMaxTurns),
		Timeout:    time.Duration(limit(l.given.Timeout, l.repo.Timeout, l.user.Timeout, Duration(runtime.DefaultTimeout))),
		FirstToken: time.Duration(limit(l.given.FirstToken, l.repo.FirstToken, l.user.FirstToken, Duration(runtime.DefaultFirstToken))),
	}
	config.NeedsPrices = l.needsPrices()
	model := func(of func(Settings) string) agent.Model {
		chosen, _ := agent.ParseModel(cmp.Or(of(l.given), of(l.repo), of(l.user))) // each layer has been checked
		return chosen
	}
	config.Model = model(func(s Settings) string { return s.Model })
	config.Fallback = model(func(s Settings) string { return s.FallbackModel })
	config.RoleModels = map[agent.Role]agent.Model{
		agent.Skim:   model(func(s Settings) string { return s.SkimModel }),
		agent.Map:    model(func(s Settings) string { return s.MapModel }),
		agent.Verify: model(func(s Settings) string { return s.VerifyModel }),
		agent.Reduce: model(func(s Settings) string { return s.ReduceModel }),
	}
	if small := config.RoleModels[agent.Skim]; small.Name == "" && backend != nil && backend.Info().HasSmallModel {
		small.Name = "haiku"
		config.RoleModels[agent.Skim] = small
	}
	return config
}

// skims reports whether the skim is on, and whether someone said so.
func (l layers) skims(hasSmallModel bool) (on, asked bool) {
	repo := Settings{} // it can only switch the skim off
	if l.repo.Skim == Off {
		repo.Skim = Off
	}
	for _, layer := range []Settings{l.given, repo, l.user} {
		if layer.Skim != "" || layer.SkimModel != "" {
			return layer.Skim != Off, true
		}
	}
	return hasSmallModel, false
}

// needsPrices reports whether the strongest layer that caps spending does so in dollars alone.
func (l layers) needsPrices() bool {
	usual := runtime.DefaultCaps.Set(l.user.Budget())
	switch lowered := usual.Lower(l.repo.Budget()); {
	case l.given.MaxTokens != nil:
		return false
	case l.given.MaxUSD != nil && !l.given.DefaultUSD:
		return true
	case lowered.UnpricedTokens < usual.UnpricedTokens:
		return false
	default:
		return lowered.USD < usual.USD || l.user.MaxUSD != nil && l.user.MaxTokens == nil
	}
}

// limit is zero if no layer has a say, which leaves the default to the run.
func limit[T int | Duration](given, repo, user, fallback T) T {
	if repo > cmp.Or(user, fallback) {
		repo = 0
	}
	return cmp.Or(given, repo, user)
}

// dropUnpricedModels forgets a model that the repository names if it has no price
// where the user's own has one, since that would swap a cap in dollars for one in tokens.
func (l *layers) dropUnpricedModels(models agent.Models) (warnings []string) {
	priced := func(text string) bool {
		model, _ := agent.ParseModel(text)
		_, ok := l.given.Prices.Lookup(models.Resolve(model).Name)
		return ok
	}
	for _, model := range []*string{&l.repo.Model, &l.repo.SkimModel, &l.repo.MapModel, &l.repo.VerifyModel, &l.repo.ReduceModel, &l.repo.FallbackModel} {
		if *model != "" && *model != l.given.Model && !priced(*model) && priced(cmp.Or(l.given.Model, l.user.Model)) {
			warnings = append(warnings, fmt.Sprintf("%s names the model %q, whose price is not known; pass it with --model to use it", l.repoFile, *model))
			*model = ""
		}
	}
	return warnings
}
