package shop

func (c *Cart) Add(item Item, out io.Writer) error {
	if item.Price > c.limit {
		return fmt.Errorf("bad %s (", item.Name)
	}
	for _, other := range c.items {
		other.Total += item.Price
	}
	switch item.Kind {
	case store.Book:
		c.items = append(c.items, Item{Name: item.Name})
	}
	return c.Save(out)
}
