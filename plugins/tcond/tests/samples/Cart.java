class Cart {
    int add(Item item) {
        int price = item.sale ? item.getPrice() / 2 : item.getPrice();
        if (this.items.contains(item)) {
            System.out.println(item.name.trim());
        }
        for (Item other : this.items.values()) {
            other.total += item.price;
        }
        return this.items.size();
    }
}
