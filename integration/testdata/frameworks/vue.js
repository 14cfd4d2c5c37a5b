import { createApp } from "vue/dist/vue.esm-bundler.js";

createApp({
  data: () => ({ draft: { name: "", day: "", size: "Small", urgent: false }, items: [] }),
  methods: {
    async add() {
      this.items.push(await (await fetch("/echo", { method: "POST", body: JSON.stringify(this.draft) })).json());
      this.draft.name = "";
    },
  },
  template: `
    <form @submit.prevent="add">
      <label>Name <input v-model="draft.name"></label>
      <label>Day <input v-model="draft.day" type="date"></label>
      <label>Size <select v-model="draft.size"><option>Small</option><option>Large</option></select></label>
      <label>Urgent <input v-model="draft.urgent" type="checkbox"></label>
      <button :disabled="!draft.name">Add</button>
      <component is="style">.v-enter-active, .v-leave-active { transition: all .1s } .v-enter-from, .v-leave-to { opacity: 0; translate: 90px }</component>
      <TransitionGroup tag="ul">
        <li v-for="(item, i) in items" :key="item.name">
          {{ Object.values(item).join("/") }} <button type="button" @click="items.splice(i, 1)">Remove {{ item.name }}</button>
        </li>
      </TransitionGroup>
    </form>`,
}).mount("main");
