from nlplab.tui.panes.opening import open_named


async def test_a_typed_text_changes_the_starter_unless_the_user_chose_it(open_app):
    async with open_app("parser") as user:
        await user.press("enter")
        await user.type("我喜欢饕餮。")
        await user.until(lambda: "Hardly saw: 饕餮" in user.screen)
        assert user.pane.model.name == "parser-zh" and "Learnt from" in user.screen
        open_named(user.pane, "parser-zh")
        await user.press("enter")
        await user.type("I like cats.")
        assert user.pane.model.name == "parser-zh"
