package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/recipe"
)

func (a *app) recipesExport() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export [ID [VERSION]]", Short: "Print a recipe as a file, or with no id every trusted one",
		Example: "  reweave recipes export k3vq7m2xpa -o notices.json\n  reweave extract page.html --recipe notices.json",
		Args:    arguments(0, 2), ValidArgsFunction: a.completeRecipes,
	}
	path := cmd.Flags().StringP("output", "o", "", "write to this `file`")
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		export := exportOne
		if len(args) == 0 {
			export = exportAll
		}
		text, err := export(cmd, args, engine)
		if err != nil {
			return err
		}
		text = sink.PrintableJSON(text)
		if *path != "" && *path != stdinName {
			return sink.WriteFile(*path, text)
		}
		_, err = cmd.OutOrStdout().Write(text)
		return err
	})
	return cmd
}

func exportOne(cmd *cobra.Command, args []string, engine *reweave.Engine) ([]byte, error) {
	number, err := versionArgument(args)
	if err != nil {
		return nil, err
	}
	r, err := engine.ExportRecipe(cmd.Context(), args[0], number)
	if err != nil {
		return nil, err
	}
	return r.Marshal()
}

func exportAll(cmd *cobra.Command, _ []string, engine *reweave.Engine) ([]byte, error) {
	recipes, err := engine.Recipes(cmd.Context())
	if err != nil {
		return nil, err
	}
	var texts [][]byte
	for _, stored := range recipes {
		text, err := exportOne(cmd, []string{stored.ID}, engine)
		if errors.Is(err, reweave.ErrInvalid) {
			say(cmd.ErrOrStderr(), "left out: %v", err)
			continue
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, bytes.TrimSpace(text))
	}
	return fmt.Appendf(nil, "[\n%s\n]\n", bytes.Join(texts, []byte(",\n"))), nil
}

func (a *app) recipesImport() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import FILE...", Short: "Store the recipes of files, reweave's or Crawl4AI's",
		Example: "  reweave recipes import notices.json\n  reweave recipes import crawl4ai-schema.json --site shop.example.org",
		Args:    arguments(1, -1),
	}
	site := cmd.Flags().String("site", "", "the host, URL or folder that the recipes are for (default: the one that each names)")
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		var all []*recipe.Recipe
		for _, path := range args { // a bad file stops the import before anything is stored
			recipes, err := readRecipes(cmd, path, *site)
			if err != nil {
				return err
			}
			all = append(all, recipes...)
		}
		for _, r := range all {
			stored, err := engine.ImportRecipe(cmd.Context(), r)
			if err != nil {
				return err
			}
			say(cmd.ErrOrStderr(), "imported recipe %s version %d for %s", stored.ID, stored.Version, r.Site)
		}
		return nil
	})
	return cmd
}

func readRecipes(cmd *cobra.Command, path, site string) ([]*recipe.Recipe, error) {
	data, err := readInput(cmd, path)
	if err != nil {
		return nil, err
	}
	recipes, err := recipe.ParseAll(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, r := range recipes {
		if site != "" {
			if r.Site, err = siteNamed(site); err != nil {
				return nil, fmt.Errorf("--site: %w", err)
			}
		}
		if r.Site == "" {
			return nil, fmt.Errorf("%s names no site; add --site HOST", path)
		}
	}
	return recipes, nil
}

// siteNamed returns the site of a folder, a file, a URL or a bare host.
func siteNamed(name string) (string, error) {
	switch info, err := os.Stat(name); {
	case err == nil && info.IsDir():
		name = filepath.Join(name, "any")
	case err != nil && !strings.Contains(name, "://"):
		name = "https://" + name
	}
	return reweave.SiteOf(reweave.At(name))
}
