export default function Price({ price }) {
  return <b>{price}</b>;
}
