export default {
  title: "Products",
  themeConfig: { sidebar: Array.from({ length: 8 }, (_, index) => ({ text: `Page ${index + 1}`, link: `/${index + 1}` })) },
};
