use std::collections::HashMap;

impl Cart {
    fn add(&mut self, item: Item) -> usize {
        let mut prices = HashMap::new();
        if let Some(price) = item.price.checked_mul(self.rate) {
            prices.insert(item.name.clone(), price);
        }
        for other in self.items.iter_mut() {
            other.total += match item.kind {
                Kind::Book => item.price,
                Kind::Food => self.rate,
            };
        }
        self.items.iter().filter(|each| each.sale).count()
    }
}
