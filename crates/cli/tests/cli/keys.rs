//! Schemas of every shape, with their keys declared or not.

use crate::support::{SHOP, Scratch, TARGET, column, map_rows, mentions, table, yes};

#[test]
fn small_numbers_are_no_foreign_key() {
    let dir = Scratch::with_shop();
    let visits = table("customer_id,quantity,rating", 300, |i| {
        format!("{},{},{}", i % 120 + 1, i % 97 + 1, i % 5 + 1)
    });
    dir.write("shop/visit.csv", visits);
    assert_eq!(
        dir.joins("shop"),
        [
            "sale.customer_id>customer 480",
            "visit.customer_id>customer 300"
        ]
    );
}

#[test]
fn a_key_named_for_its_own_table_refers_to_no_other() {
    let dir = Scratch::with_shop();
    let rows = table("lost_sale_id,customer_id", 50, |i| {
        format!("{i},{}", i % 9 + 1)
    });
    dir.write("shop/lost_sale.csv", rows);
    let expected = [
        "lost_sale.customer_id>customer 50",
        "sale.customer_id>customer 480",
    ];
    assert_eq!(dir.joins("shop"), expected);
}

#[test]
fn two_keys_to_one_table_are_two_paths() {
    let dir = Scratch::new();
    dir.write(
        "t/account.csv",
        table("account_id,bad", 60, |i| format!("{i},{}", yes(i % 3 == 0))),
    );
    let header = "transfer_id,from_account_id,to_account_id,kind";
    dir.write(
        "t/transfer.csv",
        table(header, 60, |i| {
            format!(
                "{i},{i},{},{}",
                i * 7 % 59 + 1,
                if i % 3 == 0 { "wire" } else { "card" }
            )
        }),
    );
    assert_eq!(
        dir.joins("t"),
        [
            "transfer.from_account_id>account 60",
            "transfer.to_account_id>account 60"
        ]
    );
    mentions(&dir.learns("t --target account.bad"), &["as from account"]);
}

#[test]
fn a_diamond_has_a_path_on_each_side() {
    let dir = Scratch::new();
    let mut rng = fastrand::Rng::with_seed(4);
    dir.write("t/city.csv", "city_id,coast\n1,yes\n2,no\n3,yes\n4,no\n");
    dir.write(
        "t/buyer.csv",
        table("buyer_id,city_id", 40, |i| format!("{i},{}", i % 4 + 1)),
    );
    dir.write(
        "t/seller.csv",
        table("seller_id,city_id", 40, |i| format!("{i},{}", i % 4 + 1)),
    );
    dir.write(
        "t/deal.csv",
        table("deal_id,buyer_id,seller_id,late", 120, |i| {
            let seller = rng.usize(1..=40);
            format!(
                "{i},{},{seller},{}",
                rng.usize(1..=40),
                yes(seller.is_multiple_of(2))
            )
        }),
    );
    let features = dir.learns("t --target deal.late");
    assert!(
        features.contains("seller") && !features.contains("buyer"),
        "{features}"
    );
}

#[test]
fn a_cycle_ends_at_the_size_bound() {
    let dir = Scratch::new();
    let mut rng = fastrand::Rng::with_seed(5);
    let is_remote: Vec<bool> = (0..=80).map(|_| rng.bool()).collect();
    dir.write(
        "t/employee.csv",
        table("employee_id,manager_id,remote,quit", 80, |i| {
            let manager = i % 80 + 1;
            format!(
                "{i},{manager},{},{}",
                yes(is_remote[i]),
                yes(is_remote[manager])
            )
        }),
    );
    assert_eq!(dir.joins("t"), ["employee.manager_id>employee 80"]);
    let features = dir.learns("t --target employee.quit");
    assert!(
        features.contains("remote") && !features.contains("quit"),
        "{features}"
    );
}

#[test]
fn composite_shared_and_absent_keys_work() {
    let dir = Scratch::new();
    let key = |i: usize| format!("{},{}", i % 6, i / 6);
    dir.write(
        "a/visit.csv",
        table("site_id,visit_no,sick", 60, |i| {
            format!("{},{}", key(i), yes(i % 7 < 3))
        }),
    );
    dir.write(
        "a/test.csv",
        table("site_id,visit_no,result", 120, |i| {
            format!(
                "{},{}",
                key(i % 60 + 1),
                if i <= 60 && (i % 60 + 1) % 7 < 3 {
                    "high"
                } else {
                    "low"
                }
            )
        }),
    );
    assert_eq!(
        dir.joins("a --target visit.sick"),
        ["test.site_id+visit_no>visit 120"]
    );
    dir.learns("a --target visit.sick");
    assert_eq!(
        column(&dir.ok("predict model.json a").out, 0)[..2],
        ["1|0", "2|0"]
    );

    dir.write(
        "b/person.csv",
        table("person_id,tier", 60, |i| {
            format!("{i},{}", ["gold", "iron"][i % 2])
        }),
    );
    dir.write(
        "b/member.csv",
        table("person_id,stays", 40, |i| {
            format!("{i},{}", yes(i % 2 == 0))
        }),
    );
    assert_eq!(
        dir.joins("b --target member.stays"),
        ["member.person_id>person 40"]
    );
    mentions(&dir.learns("b --target member.stays"), &["tier"]);

    dir.write(
        "c/row.csv",
        table("size,big", 40, |i| {
            format!("{},{}", 9 - i % 10, yes(i % 10 < 5))
        }),
    );
    dir.learns("c --target row.big");
    let predictions = dir.ok("predict model.json c").out;
    assert_eq!(
        [
            &column(&predictions, 0)[3..5],
            &column(&predictions, 1)[3..5]
        ],
        [["4", "5"], ["yes", "no"]]
    );
}

#[test]
fn null_and_dangling_keys_join_nothing() {
    let dir = Scratch::with_shop();
    dir.edit("shop/sale.csv", |text| {
        map_rows(text, |i, row| match i {
            1..=5 => row[1].clear(),
            6..=8 => row[1] = "999".into(),
            _ => {}
        })
    });
    assert_eq!(dir.joins("shop"), ["sale.customer_id>customer 472"]);
    mentions(
        &dir.ok(&format!("fit shop {TARGET} -o model.json")).err,
        &["sale.customer_id: 3 dangling", "\"999\" on line 7"],
    );
    dir.assert_sql_agrees("shop", SHOP);
}

#[test]
fn keys_join_across_types() {
    let dir = Scratch::with_shop();
    let model = dir.model(&format!("shop {TARGET}"));
    dir.edit("shop/sale.csv", |text| {
        map_rows(text, |_, row| row[1] += ".0")
    });
    dir.edit("shop/customer.csv", |text| {
        map_rows(text, |_, row| row[0] = format!("\"{}\"", row[0]))
    });
    assert_eq!(dir.model(&format!("shop {TARGET}")), model);

    dir.write("t/code.csv", "code_id\n01\n1\n2\n");
    dir.write("t/use.csv", "code_id,n\n1,5\n01,5\n02,5\n");
    assert_eq!(dir.joins("t"), ["use.code_id>code 2"]);
}

#[test]
fn a_declared_join_that_matches_nothing_names_both_columns() {
    let dir = Scratch::with_shop();
    dir.write(
        "s.toml",
        "[tables.sale]\nreferences = [{ columns = [\"channel\"], table = \"customer\" }]",
    );
    dir.run("inspect shop --schema s.toml").refused(&[
        "matches nothing",
        "sale.channel",
        "customer.customer_id",
    ]);
}

#[test]
fn a_duplicate_key_names_the_id_and_its_rows() {
    let dir = Scratch::with_shop();
    dir.edit("shop/customer.csv", |text| {
        format!("{text}17,north,30,no\n")
    });
    dir.run(&format!("fit shop {TARGET}")).refused(&[
        "customer.csv",
        "\"17\"",
        "line 18",
        "line 122",
    ]);
}

#[test]
fn wide_parents_cost_the_sum_of_their_children() {
    let dir = Scratch::with_shop();
    for name in ["click", "view"] {
        let rows = table("customer_id,seconds", 10_120, |i| {
            format!("{},{}", if i > 120 { 1 } else { i }, i % 50)
        });
        dir.write(&format!("shop/{name}.csv"), rows);
    }
    // Their join has a hundred million rows, which would not fit.
    #[cfg(unix)]
    assert_eq!(
        dir.run_under(
            "ulimit -d 262144",
            &format!("fit shop {TARGET} --threads 2")
        )
        .code,
        Some(0)
    );
    assert_eq!(dir.joins("shop")[0], "click.customer_id>customer 10120");
}

#[test]
fn a_table_apart_is_named() {
    let dir = Scratch::with_shop();
    dir.write("shop/holiday.csv", "name,length\nspring,3\nfall,2\n");
    mentions(
        &dir.ok(&format!("fit shop {TARGET}")).err,
        &["warning: the table holiday is not linked"],
    );
}

#[test]
fn a_deed_refers_to_those_who_do_it() {
    for (column, parent, joined) in [
        ("shipVia", "shippers", 1),
        ("SHIP_VIA", "Shipper", 1),
        ("supplied_by", "suppliers", 1),
        ("managed_by", "managers", 1),
        ("ship_days", "shippers", 0),
        ("reviewed_by", "reviews", 0),
    ] {
        let dir = Scratch::new();
        dir.write(&format!("t/{parent}.csv"), "id,size\n1,5\n2,5\n3,9\n");
        let rows = table(&format!("id,{column}"), 40, |i| {
            format!("{i},{}", i % 3 + 1)
        });
        dir.write("t/sale.csv", rows);
        assert_eq!(dir.joins("t").len(), joined, "{column}");
    }
}

#[test]
fn the_number_of_an_order_is_no_quantity() {
    type Values = fn(usize) -> usize;
    let (issued, from_one, in_turn): (Values, Values, Values) =
        (|i| 10_100 + i / 3, |i| 1 + i / 3, |i| 1 + i % 12);
    for (name, value, role) in [
        ("Order Number", issued, "left_out"),
        ("ORDERNUMBER", from_one, "left_out"),
        ("Invoice #", from_one, "left_out"),
        ("Docket No.", issued, "left_out"),
        ("order_number", in_turn, "number"),
        ("order_number", |i| 600 / i, "number"),
        ("Lap Number", from_one, "number"),
        ("Number of orders", issued, "number"),
    ] {
        let dir = Scratch::new();
        let rows = table(&format!("size,{name}"), 600, |i| {
            format!("{},{}", i % 7, value(i))
        });
        dir.write("line.csv", rows);
        assert_eq!(dir.role("line.csv", name), role, "{name}");
    }
}

#[test]
fn tables_that_share_their_columns_do_not_each_join_all_others() {
    let dir = Scratch::with_shop();
    for t in 0..40 {
        let rows = table("customer_id,week,level", 240, |i| {
            format!("{},{},{}", i % 120 + 1, i / 120, i % 7)
        });
        dir.write(&format!("shop/gauge{t}.csv"), rows);
    }
    let joins = dir.joins(&format!("shop {TARGET}"));
    let to_customer = joins.iter().filter(|join| join.contains(">customer "));
    assert_eq!((to_customer.count(), joins.len()), (41, 41 + 39));
}
