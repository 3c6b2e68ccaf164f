package source

// OnPage returns the options that still apply once a page of records has been reached: those that pick a part of
// it, and those that lead from its rows to their details.
func (o *Options) OnPage() Options {
	kept := Options{
		Strategy: o.Strategy, RowSelector: o.RowSelector, MaxRows: o.MaxRows, ListingColumns: o.ListingColumns,
		Detail: o.Detail, DetailFields: o.DetailFields, DetailLabels: o.DetailLabels, DetailLinkColumn: o.DetailLinkColumn,
	}
	if o.Driver == listingDetail {
		kept.Driver = listingDetail
	}
	if !o.listsDocuments() {
		kept.ResultsPath, kept.FragmentField = o.ResultsPath, o.FragmentField
	}
	return kept
}

// OnlyReplays reports whether nothing but a recipe looks at the source's page: no link, form or part of it is sought.
func (o *Options) OnlyReplays() bool {
	return len(o.Form)+len(o.Follow) == 0 && !o.listsDocuments() && !o.HasDetails() && (o.Pages == 0 || o.Pages == 1) &&
		o.RowSelector == "" && o.Strategy != PerDocument && o.Strategy != MultiRowVision
}
