/**
 * Lists the keys of local and session storage. The values stay in the page.
 * @returns {{area: string, key: string, length: number}[]}
 */
export function listStorageItems() {
  if (origin === "null") return [];
  return Object.entries({ local: localStorage, session: sessionStorage }).flatMap(([area, store]) =>
    Array.from({ length: store.length }, (_, index) => store.key(index) ?? "")
      .sort()
      .map((key) => ({ area, key, length: store.getItem(key)?.length ?? 0 })),
  );
}
