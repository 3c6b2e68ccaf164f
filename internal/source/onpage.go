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
