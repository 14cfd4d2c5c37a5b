import Link from "next/link";

export const listPages = () => Array.from({ length: 8 }, (_, index) => ({ id: String(index + 1) }));

export const listProducts = (id) => Array.from({ length: 10 }, (_, index) => ({ name: `Product ${id}-${index}`, price: `${id * 100 + index}.50` }));

export function Products({ products, renderPrice = (price) => price }) {
  return products.map(({ name, price }, index) => (
    <li className="item" key={name}>
      <Link className="name" href={`/static/${(index % 8) + 1}`}>{name}</Link> <span className="price">{renderPrice(price)}</span>
    </li>
  ));
}
