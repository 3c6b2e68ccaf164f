// Firefox reports a request some time after the page makes it, and its end before the page has the reply.
// So the page counts its calls itself.

const count = (promise) => {
  openCalls++;
  const settle = () => openCalls--;
  promise.then(settle, settle);
};

for (const [owner, name] of [[self, "fetch"], [Response.prototype, "json"], [Response.prototype, "text"]]) {
  owner[name] = new Proxy(owner[name], {
    apply(native, target, args) {
      const promise = native.apply(target, args);
      count(promise);
      return promise;
    },
  });
}

XMLHttpRequest.prototype.send = new Proxy(XMLHttpRequest.prototype.send, {
  apply(native, call, args) {
    native.apply(call, args);
    if (call.readyState !== 4) count(new Promise((ended) => call.addEventListener("loadend", ended, { once: true })));
  },
});
