type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `typeOf(value).is<T>()` compiles only if the value has exactly that type. Unlike an assignment, it refuses `any`. */
export declare function typeOf<Actual>(value: Actual): {
  is<Expected>(...mismatch: Same<Actual, Expected> extends true ? [] : [actual: Actual]): void;
};

// @ts-expect-error
typeOf(JSON.parse('1')).is<number>();
