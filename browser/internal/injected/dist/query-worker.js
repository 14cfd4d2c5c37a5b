{let e={};performance.addEventListener("glass:reply",t=>e=t.detail,{once:!0}),performance.dispatchEvent(new CustomEvent("glass:query",{detail:{}})),JSON.stringify(e)}
