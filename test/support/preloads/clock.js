// Shifts `Date` by SANDBOX_CLOCK_OFFSET milliseconds. Timers and file times stay as they are.
const offset = Number(process.env.SANDBOX_CLOCK_OFFSET ?? 0);
const realNow = Date.now;

Date.now = () => realNow() + offset;
globalThis.Date = new Proxy(Date, {
  construct: (RealDate, parameters, subclass) =>
    Reflect.construct(RealDate, parameters.length > 0 ? parameters : [Date.now()], subclass),
});
