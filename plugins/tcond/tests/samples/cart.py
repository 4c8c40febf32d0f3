import os.path

from shop.store import Store


class Cart(Store.Base):
    def add(self, item, rate=os.environ):
        if item.price > 0 and item not in self.items:
            self.items.append({"name": item.name, "price": item.price if item.sale else item.cost})
        for other in self.items.values():
            other.cart = [each.price for each in self.items if each.sale]
        with self.lock:
            print(f"{item.name} (", self.total)
        return os.path.join(self.folder, item.name)
